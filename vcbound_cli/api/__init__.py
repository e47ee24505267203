"""The library: thin functions over `jobs`, whose bounds are safe but not rounded for print."""
