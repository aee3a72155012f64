cmake_minimum_required(VERSION 3.20)
project(tests CXX)

find_package(glimt 0.1 REQUIRED)
add_executable(api api.cpp)
target_compile_features(api PRIVATE cxx_std_20)
target_compile_options(api PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-Wall -Wpedantic -Werror>)
target_link_libraries(api PRIVATE glimt::static)
