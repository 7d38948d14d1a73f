"""Pictures drawn from templates, as SVG and HTML."""
