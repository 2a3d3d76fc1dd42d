"""A Kubernetes operator for Kyma's Application Connector module."""

__version__ = "2.0.0"
