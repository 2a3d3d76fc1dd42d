"""The controller on the hub: policies in, assignments out, wave by wave."""
