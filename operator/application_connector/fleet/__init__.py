"""Fleet sync: settings and Applications defined once on a hub. The operator imports none of this."""
