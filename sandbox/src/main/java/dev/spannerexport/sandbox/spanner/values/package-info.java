/** Spanner's types, and its values on the wire and in H2. */
@NullMarked
package dev.spannerexport.sandbox.spanner.values;

import org.jspecify.annotations.NullMarked;
