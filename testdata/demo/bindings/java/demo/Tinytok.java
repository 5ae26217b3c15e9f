package demo;

/** Prints the pieces of each argument. */
public final class Tinytok {
  static {
    System.loadLibrary("tinytok_jni");
  }

  private Tinytok() {}

  /** Returns the pieces of a text, divided by spaces. */
  public static native String pieces(String text);

  public static void main(String[] args) {
    for (String text : args) {
      System.out.println(pieces(text));
    }
  }
}
