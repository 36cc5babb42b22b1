skills_library(skills_ui PUBLIC skills_support PRIVATE PkgConfig::UTF8PROC)
