# The flags from pkg-config change the classes that httplib.h declares, so every user needs them.
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
skills_library(skills_mock_registry PUBLIC skills_index PRIVATE PkgConfig::HTTPLIB OpenSSL::SSL Threads::Threads)

add_executable(mock-registry main.cpp)
target_link_libraries(mock-registry PRIVATE skills_mock_registry)
