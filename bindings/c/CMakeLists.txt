cmake_minimum_required(VERSION 3.20)
project(glimt VERSION 0.1.0 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(GLIMT_BUILT_DIR "" CACHE PATH "A folder in which Cargo has built the libraries already")

set(shared "${CMAKE_SHARED_LIBRARY_PREFIX}glimt_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(static "${CMAKE_STATIC_LIBRARY_PREFIX}glimt_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
# The system's libraries that Rust's standard library needs.
if(WIN32)
  set(shared glimt_c.dll)
  set(shared_dir "${CMAKE_INSTALL_BINDIR}")
  set(import "${CMAKE_STATIC_LIBRARY_PREFIX}glimt_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(system kernel32 ntdll userenv ws2_32 dbghelp)
elseif(APPLE)
  set(system m)
else()
  set(system pthread dl m)
endif()

set(built "${GLIMT_BUILT_DIR}")
if(NOT built)
  find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" REQUIRED)
  set(built "${CMAKE_CURRENT_BINARY_DIR}/cargo/release")
  add_custom_target(glimt_cargo ALL
    COMMAND "${CARGO}" build --release --locked --package glimt-c --target-dir "${CMAKE_CURRENT_BINARY_DIR}/cargo"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL)
endif()

list(TRANSFORM system PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
file(RELATIVE_PATH up_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(glimt.pc.in glimt.pc @ONLY)
configure_package_config_file(glimtConfig.cmake.in glimtConfig.cmake INSTALL_DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/glimt")
write_basic_package_version_file(glimtConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(FILES include/glimt.h TYPE INCLUDE)
install(FILES "${built}/${static}" TYPE LIB)
install(PROGRAMS "${built}/${shared}" DESTINATION "${shared_dir}")
if(import)
  install(FILES "${built}/${import}" TYPE LIB)
endif()
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/glimt.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/glimtConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/glimtConfigVersion.cmake"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/glimt")
