skills_library(skills_registry_bench PUBLIC skills_mock_registry)
add_executable(registry-bench main.cpp)
target_link_libraries(registry-bench PRIVATE skills_registry_bench)
add_dependencies(registry-bench skills)
