"""Makes the page at /docs from the OpenAPI document."""
