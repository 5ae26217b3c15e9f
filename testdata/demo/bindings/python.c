#include <Python.h>

#include "tinytok.h"

static PyObject *pieces(PyObject *module, PyObject *argument) {
  (void)module;
  const char *text = PyUnicode_AsUTF8(argument);
  if (text == NULL) return NULL;
  char joined[4096];
  tinytok_pieces(text, joined, sizeof joined);
  return PyUnicode_FromString(joined);
}

static PyMethodDef methods[] = {{"pieces", pieces, METH_O, "The pieces of a text, divided by spaces."}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "pytinytok", .m_methods = methods};

PyMODINIT_FUNC PyInit_pytinytok(void) { return PyModule_Create(&definition); }
