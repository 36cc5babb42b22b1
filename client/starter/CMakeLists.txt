# The starter registry is published at build time, by the ordinary publisher, and embedded.
add_executable(make-starter EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(make-starter PRIVATE skills_index)

# The plugins' folders are published again when a file or the publisher changes, and when one comes or goes.
file(GLOB_RECURSE plugin_files CONFIGURE_DEPENDS plugins/*)
set(file_list "${CMAKE_CURRENT_BINARY_DIR}/plugin_files.txt")
file(CONFIGURE OUTPUT "${file_list}" CONTENT "${plugin_files}" @ONLY)
set(bundle "${CMAKE_CURRENT_BINARY_DIR}/starter.bundle")
add_custom_command(
  OUTPUT "${bundle}"
  COMMAND make-starter "${CMAKE_CURRENT_SOURCE_DIR}/plugins" "${bundle}"
  DEPENDS make-starter "${file_list}" ${plugin_files}
  COMMENT "Publishing the starter registry"
  VERBATIM)

# A build for another system cannot run the publisher.
set(SKILLS_STARTER_BUNDLE "" CACHE FILEPATH "The starter.bundle of a build for this machine, to use instead")
if(SKILLS_STARTER_BUNDLE)
  set(bundle "${SKILLS_STARTER_BUNDLE}")
endif()

add_library(skills_starter STATIC starter.cpp)
target_link_libraries(skills_starter PUBLIC skills_index)
skills_embed(skills_starter starterRegistry "${bundle}")
