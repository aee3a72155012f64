cmake_minimum_required(VERSION 3.20)
project(quick_start C)

find_package(glimt 0.1 REQUIRED)
add_executable(quick_start quick_start.c)
target_link_libraries(quick_start PRIVATE glimt::glimt) # or glimt::static
