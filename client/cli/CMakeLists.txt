skills_library(skills_cli PUBLIC skills_support PRIVATE CLI11::CLI11)
