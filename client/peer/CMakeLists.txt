skills_library(skills_peer PUBLIC skills_project PRIVATE PkgConfig::UTF8PROC)
