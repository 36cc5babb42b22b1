skills_library(skills_cli PUBLIC skills_ui PRIVATE CLI11::CLI11)
