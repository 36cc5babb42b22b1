skills_library(skills_ui PUBLIC skills_support)
