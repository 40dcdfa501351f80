/** Dataflow's Flex Template and job API, running a pipeline's own main method. */
@NullMarked
package dev.spannerexport.sandbox.dataflow;

import org.jspecify.annotations.NullMarked;
