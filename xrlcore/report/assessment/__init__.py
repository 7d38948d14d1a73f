"""An assessment and a plan as sections, which the page, the commands and the file all show."""
