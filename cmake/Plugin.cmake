# pqbatch_add_plugins(SCHEME SETS sets... ENTRY files... KERNELS files... [FLAGS flags...]
#                     [DEFINES macros...] [LIBRARIES targets...] [NAME name] [BORROWS plugin])
#
# The shared object SCHEME-NAME for each of SETS that this architecture has. KERNELS, FLAGS and NAME
# go to pqbatch_add_kernels, whose object libraries are there for others to link too. ENTRY holds
# the descriptors and is compiled for the baseline CPU. Both see DEFINES, and the strings
# PQBATCH_COMPILER and PQBATCH_FLAGS. BORROWS names an earlier plug-in whose kernels it also holds.
function(pqbatch_add_plugins scheme)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "NAME;BORROWS" "SETS;ENTRY;KERNELS;FLAGS;DEFINES;LIBRARIES")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  pqbatch_add_kernels(made ${scheme} SETS ${ARG_SETS} SOURCES ${ARG_KERNELS} FLAGS ${ARG_FLAGS}
                      NAME ${ARG_NAME})
  foreach(kernels IN LISTS made)
    string(REGEX REPLACE "-kernels$" "" name ${kernels})
    get_target_property(set ${kernels} PQBATCH_ISA_SET)
    set(flags ${ARG_FLAGS} ${PQBATCH_${set}_FLAGS})
    list(JOIN flags " " own_flags)
    string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${own_flags}" all_flags)
    target_include_directories(${kernels} PUBLIC ${PROJECT_SOURCE_DIR}/harness/include)
    target_compile_definitions(
      ${kernels} PUBLIC ${ARG_DEFINES} "PQBATCH_FLAGS=\"${all_flags}\""
      "PQBATCH_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

    pqbatch_add_module(${name} ${ARG_ENTRY})
    target_link_libraries(${name} PRIVATE ${kernels} ${ARG_LIBRARIES})
    if(ARG_BORROWS)
      target_sources(${name} PRIVATE $<TARGET_OBJECTS:${ARG_BORROWS}-kernels>)
    endif()
    install(TARGETS ${name} LIBRARY DESTINATION ${PQBATCH_NATIVE_DIR}/plugins)
    if(NOT PQBATCH_TARGET)
      get_target_property(sources ${kernels} SOURCES)
      pqbatch_add_recipe(${name} "${ARG_ENTRY}" "${sources}" "${flags}" "${ARG_BORROWS}")
    endif()
  endforeach()
endfunction()

# Installs NAME.recipe.json and the plug-in's sources, from which `pqbatch check --constant-time`
# builds it again; see docs/check-your-code.md.
function(pqbatch_add_recipe name entry kernels flags borrowed)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  install(FILES ${entry} ${kernels} DESTINATION ${PQBATCH_NATIVE_DIR}/sources/${folder})
  get_target_property(defines ${name}-kernels COMPILE_DEFINITIONS)
  list(TRANSFORM defines PREPEND -D)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  separate_arguments(common UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
  set(entry_flags ${common} -std=c++17 -fPIC -fvisibility=hidden -I../sources -I../include
                  ${defines})
  set(kernels_flags ${entry_flags} ${flags})
  foreach(part entry kernels)
    list(TRANSFORM ${part} PREPEND ../sources/${folder}/)
    foreach(words ${part} ${part}_flags)
      string(REPLACE "\"" "\\\"" escaped "${${words}}")
      list(JOIN escaped "\", \"" ${words}_json)
    endforeach()
    list(APPEND units
         "{\"sources\": [\"${${part}_json}\"], \"flags\": [\"${${part}_flags_json}\"]}")
  endforeach()
  list(GET units 1 kernels_unit)
  set_target_properties(${name} PROPERTIES PQBATCH_KERNELS_UNIT "${kernels_unit}")
  if(borrowed)
    get_target_property(borrowed_unit ${borrowed} PQBATCH_KERNELS_UNIT)
    list(APPEND units "${borrowed_unit}")
  endif()
  list(JOIN units ",\n  " units)
  set(recipe ${CMAKE_CURRENT_BINARY_DIR}/${name}.recipe.json)
  file(GENERATE OUTPUT ${recipe} CONTENT "{
 \"format_version\": 1,
 \"compiler\": [\"${CMAKE_CXX_COMPILER}\"],
 \"units\": [\n  ${units}\n ]
}\n")
  install(FILES ${recipe} DESTINATION ${PQBATCH_NATIVE_DIR}/plugins)
endfunction()

# A shared object that exports nothing but the entry. Takes the arguments of add_library.
function(pqbatch_add_module name)
  set(version_script ${PROJECT_SOURCE_DIR}/cmake/plugin.map)
  add_library(${name} MODULE ${ARGN})
  target_link_options(${name} PRIVATE LINKER:--version-script=${version_script}
                      LINKER:-z,noexecstack)
  set_target_properties(${name} PROPERTIES PREFIX "" LINK_DEPENDS ${version_script})
endfunction()

# pqbatch_add_primitives(NAME [files...] [APPEND files...])
#
# Installs the calling scheme's primitives.toml beside the plug-ins, as NAME.toml, with the files of
# APPEND at its end. Any further files of that format are installed under their own names.
function(pqbatch_add_primitives name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" APPEND)
  set(whole ${CMAKE_CURRENT_BINARY_DIR}/${name}.toml)
  file(WRITE ${whole} "")
  foreach(part primitives.toml ${ARG_APPEND})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${part})
    file(READ ${part} text)
    file(APPEND ${whole} "${text}")
  endforeach()
  install(FILES ${whole} ${ARG_UNPARSED_ARGUMENTS} DESTINATION ${PQBATCH_NATIVE_DIR}/plugins)
endfunction()
