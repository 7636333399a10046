taken: templates
