"""Our speed beside each baseline, in one run. Nothing else should run on the machine meanwhile."""
