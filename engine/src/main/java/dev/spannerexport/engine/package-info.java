/** Turns a request into files: the steps that the function, the job and the command share. */
@NullMarked
package dev.spannerexport.engine;

import org.jspecify.annotations.NullMarked;
