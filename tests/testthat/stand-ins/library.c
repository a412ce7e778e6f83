/* Stands in for any library of a backend. Its one function, NAME, adds "NAME=COPY " to a text and
 * calls the same function in the libraries that it NEEDS. Like cuDNN, it may then open the library
 * LATE by each of LATE_FILES, which are bare names, until one is found. */
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN(file) LoadLibraryA(file)
#define FIND(library, name) GetProcAddress(library, name)
#else
#include <dlfcn.h>
#define OPEN(file) dlopen(file, RTLD_LAZY)
#define FIND(library, name) dlsym(library, name)
#endif

#ifndef NEEDS
#define NEEDS
#endif
#define QUOTE(name) #name
#define TEXT_OF(name) QUOTE(name)
#define CALL(name)       \
  void name(char* text); \
  name(text);

void NAME(char* text) {
  strcat(text, TEXT_OF(NAME) "=" TEXT_OF(COPY) " ");
  NEEDS
#ifdef LATE
  const char* files[] = {LATE_FILES};
  void* library = NULL;
  for (size_t i = 0; i < sizeof files / sizeof *files && !library; ++i) library = OPEN(files[i]);
  if (library) {
    ((void (*)(char*))FIND(library, TEXT_OF(LATE)))(text);
  } else {
    strcat(text, TEXT_OF(LATE) "=absent ");
  }
#endif
}

#ifdef IS_LANTERN
#include <lantern.h>

static lantern_status no_warning(void) { return NULL; }

const lantern_api* lantern_get_api(uint32_t version) {
  static const lantern_api api = {.version = LANTERN_VERSION, .warning_take = no_warning};
  return &api;
}

void report(char** text) {
  **text = '\0';
  NAME(*text);
}
#endif
