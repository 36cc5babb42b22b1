# Preloaded into the program under test. It stands below a sanitizer's runtime, so it is built without one.
add_library(skills_fault_shim MODULE fault_shim.cpp)
target_compile_options(skills_fault_shim PRIVATE -Wall -Wextra -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(skills_fault_shim PRIVATE -fno-sanitize=all)
set_target_properties(skills_fault_shim PROPERTIES
  PREFIX "" OUTPUT_NAME fault-shim LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(skills_test_harness skills_fault_shim)
