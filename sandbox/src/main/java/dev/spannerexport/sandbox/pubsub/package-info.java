/** Pub/Sub over gRPC, and Eventarc's push delivery. */
@NullMarked
package dev.spannerexport.sandbox.pubsub;

import org.jspecify.annotations.NullMarked;
