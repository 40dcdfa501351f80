/** Speed and memory beside the baselines. {@code docs/performance.md} has the method. */
@NullMarked
package dev.spannerexport.benchmarks;

import org.jspecify.annotations.NullMarked;
