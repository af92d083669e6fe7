// Keeps the JVM compiling in two threads, with the faults that it handles in normal work, and prints
// checksums.
import java.util.function.LongUnaryOperator;

public class Hot {
  static int depth(int n) {
    return depth(n + 1) + 1;
  }

  static long work(int seed) {
    LongUnaryOperator[] steps = {x -> x * 31 + 1, x -> x ^ (x >> 7), null};
    long total = seed;
    for (int n = 0; n < 3_000_000; ++n) {
      try {
        total = steps[n % 100_003 == 0 ? 2 : n > 1_500_000 ? n & 1 : 0].applyAsLong(total);
        total += Long.toString(total).length() / (n % 250_007 == 0 ? 0 : 1);
      } catch (NullPointerException | ArithmeticException expected) {
        ++total;
      }
    }
    return total;
  }

  public static void main(String[] unused) throws Exception {
    long[] other = {0};
    Thread thread = new Thread(() -> other[0] = work(2));
    thread.start();
    System.out.println(work(1));
    thread.join();
    try {
      depth(0);
    } catch (StackOverflowError expected) {
      System.out.println(other[0]);
    }
  }
}
