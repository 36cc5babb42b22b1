skills_library(skills_commands PUBLIC skills_cli skills_browse)
target_compile_definitions(skills_commands PRIVATE SKILLS_VERSION="${PROJECT_VERSION}")
