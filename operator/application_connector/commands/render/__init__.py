"""`render`: the objects for a resource, with no cluster."""
