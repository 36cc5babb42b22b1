skills_library(skills_commands PUBLIC skills_cli skills_doctor skills_browse skills_present)
target_compile_definitions(skills_commands PRIVATE SKILLS_VERSION="${PROJECT_VERSION}")
