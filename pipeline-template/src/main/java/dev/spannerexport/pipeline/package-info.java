/** The Flex Template: a Beam pipeline whose elements are partitions, never rows. */
@NullMarked
package dev.spannerexport.pipeline;

import org.jspecify.annotations.NullMarked;
