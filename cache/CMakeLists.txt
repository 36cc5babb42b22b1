skills_library(skills_cache PUBLIC skills_schema PRIVATE PkgConfig::UTF8PROC)
target_include_directories(skills_cache SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
