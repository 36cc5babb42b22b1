skills_library(skills_cache PUBLIC skills_schema PRIVATE ${SKILLS_LINKED_LIBARCHIVE} ZLIB::ZLIB)
target_include_directories(skills_cache SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
