skills_library(skills_schema PUBLIC skills_support PRIVATE PkgConfig::YAML PkgConfig::UTF8PROC)
