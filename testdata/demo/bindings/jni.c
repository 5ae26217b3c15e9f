#include "demo_Tinytok.h"
#include "tinytok.h"

JNIEXPORT jstring JNICALL Java_demo_Tinytok_pieces(JNIEnv *env, jclass type, jstring text) {
  (void)type;
  const char *bytes = (*env)->GetStringUTFChars(env, text, NULL);
  if (bytes == NULL) return NULL;
  char pieces[4096];
  tinytok_pieces(bytes, pieces, sizeof pieces);
  (*env)->ReleaseStringUTFChars(env, text, bytes);
  return (*env)->NewStringUTF(env, pieces);
}
