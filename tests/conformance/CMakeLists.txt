add_executable(tuf-conformance-client main.cpp)
target_link_libraries(tuf-conformance-client PRIVATE skills_index)
