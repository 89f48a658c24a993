# The CUDA plug-ins compiled for the CPU. Nothing here is installed, or built unless asked for:
#   target cuda-shim-fibers   build/cuda-shim/fibers/*.so
#   target cuda-shim-threads  build/cuda-shim/threads/*.so, for ThreadSanitizer
set(shim ${CMAKE_CURRENT_LIST_DIR})
add_library(pqbatch-shim-api OBJECT EXCLUDE_FROM_ALL ${shim}/runtime.cpp ${shim}/intrinsics.cpp)
target_include_directories(pqbatch-shim-api PUBLIC ${shim} ${PROJECT_SOURCE_DIR})
target_compile_definitions(pqbatch-shim-api PUBLIC PQBATCH_CUDA_SHIM "PQBATCH_FLAGS=\"-O1\""
                                                   "PQBATCH_COMPILER=\"${CMAKE_CXX_COMPILER_ID}\"")
# The fortified longjmp refuses to change stacks.
target_compile_options(pqbatch-shim-api PUBLIC -O1 -U_FORTIFY_SOURCE)
target_link_libraries(pqbatch-shim-api PUBLIC Threads::Threads)
pqbatch_add_gpu_plumbing(shim)

foreach(mode fibers threads)
  add_library(pqbatch-shim-${mode} OBJECT EXCLUDE_FROM_ALL ${shim}/${mode}.cpp)
  target_link_libraries(pqbatch-shim-${mode} PUBLIC pqbatch-shim-api)
  add_custom_target(cuda-shim-${mode})
endforeach()

function(pqbatch_add_shim_objects name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE pqbatch-shim)
endfunction()

# The variants have the same barriers, so only the first is built for ThreadSanitizer, and only the
# first is shown to clang-tidy.
function(pqbatch_add_shim_plugins scheme host kernels variants)
  set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
  pqbatch_add_shim_objects(${scheme}-shim-host ${host})
  list(GET variants 0 first)
  foreach(variant IN LISTS variants ITEMS sanitized)
    string(MAKE_C_IDENTIFIER ${variant} tag)
    set(name ${scheme}-shim-${tag})
    pqbatch_add_shim_objects(${name} ${kernels})
    if(NOT variant STREQUAL first)
      set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    if(variant STREQUAL sanitized)
      set(variant ${first})
      target_compile_options(${name} PRIVATE -fsanitize=thread -g1)
      list(APPEND threads_objects ${name})
    else()
      list(APPEND fibers_objects ${name})
    endif()
    if(NOT variant STREQUAL first)
      list(APPEND threads_objects ${name})
    endif()
    string(REPLACE , ";" macros ${variant})
    target_compile_definitions(${name} PRIVATE ${macros})
  endforeach()

  foreach(mode fibers threads)
    set(name ${scheme}-cuda-shim-${mode})
    pqbatch_add_module(${name} EXCLUDE_FROM_ALL)
    target_link_libraries(${name} PRIVATE ${scheme}-shim-host ${${mode}_objects} pqbatch-shim
                                          pqbatch-shim-api pqbatch-shim-${mode})
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/cuda-shim/${mode})
    add_dependencies(cuda-shim-${mode} ${name})
  endforeach()
endfunction()
