"""The syncer in each cluster: it pulls its assignments, keeps them, and makes them true."""
