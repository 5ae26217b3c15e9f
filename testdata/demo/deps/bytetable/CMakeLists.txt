cmake_minimum_required(VERSION 3.15)
project(bytetable LANGUAGES C)

add_library(bytetable STATIC bytetable.c)
add_library(bytetable::bytetable ALIAS bytetable)
target_include_directories(bytetable PUBLIC .)
