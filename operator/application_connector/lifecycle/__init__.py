"""All that the operator knows about Kyma's module. reconcile/ is the pass, and uses the rest."""
