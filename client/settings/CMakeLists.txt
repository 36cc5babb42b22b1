skills_library(skills_settings PUBLIC skills_model PRIVATE external::toml)
