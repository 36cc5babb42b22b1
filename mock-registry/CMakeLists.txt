add_library(external::httplib INTERFACE IMPORTED GLOBAL)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET GLOBAL cpp-httplib)
endif()
if(HTTPLIB_FOUND)
  # Debian makes a library of it, and its flags change the classes that httplib.h declares.
  target_link_libraries(external::httplib INTERFACE PkgConfig::HTTPLIB)
else()
  skills_find(httplib_header httplib.h)
  # A server needs no keychain, for which two of macOS's frameworks would have to be linked.
  target_compile_definitions(external::httplib INTERFACE CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_ZLIB_SUPPORT
                             CPPHTTPLIB_DISABLE_MACOSX_AUTOMATIC_ROOT_CERTIFICATES)
  target_link_libraries(external::httplib INTERFACE external::httplib_header OpenSSL::SSL ZLIB::ZLIB
                        "$<$<PLATFORM_ID:Windows>:ws2_32;crypt32>")
endif()
skills_library(skills_mock_registry PUBLIC skills_index PRIVATE external::httplib OpenSSL::SSL Threads::Threads)

add_executable(mock-registry main.cpp)
target_link_libraries(mock-registry PRIVATE skills_mock_registry)
