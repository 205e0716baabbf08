"""genexp's own callbacks. They reach the run through the module, and keep no state for a resume."""
