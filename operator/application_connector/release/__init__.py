"""What is published: the install manifest and the files for Kyma."""
