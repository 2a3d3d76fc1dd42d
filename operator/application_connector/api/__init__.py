"""The public contract: spec, status, reasons and names. No I/O."""
