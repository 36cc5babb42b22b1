skills_library(skills_workspace PUBLIC skills_parts skills_installer skills_resolver)
target_compile_definitions(skills_workspace PRIVATE SKILLS_VERSION="${PROJECT_VERSION}")
