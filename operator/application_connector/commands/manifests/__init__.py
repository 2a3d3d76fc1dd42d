"""`manifests` and `module build`: the install manifest and the release files for Kyma."""
