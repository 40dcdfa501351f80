// Publishes the request in its argument to the sandbox, and prints the files that the event lists.
import {once} from 'node:events';
import {PubSub} from '@google-cloud/pubsub';
import {Storage} from '@google-cloud/storage';
import {PassThroughClient} from 'google-auth-library';

// With a client of its own, neither library looks for credentials.
const options = {projectId: process.env.GOOGLE_CLOUD_PROJECT, authClient: new PassThroughClient()};
const pubsub = new PubSub(options);
const storage = new Storage(options);

const [events] = await pubsub.topic(process.env.SPANNER_EXPORT_EVENTS).createSubscription('node');
const arrival = once(events, 'message');
await pubsub.topic(process.env.SPANNER_EXPORT_TOPIC).publishMessage({data: Buffer.from(process.argv[2])});
const [message] = await arrival;
message.ack();

console.log(message.attributes.status);
for (const uri of JSON.parse(message.data).outputs.flatMap((output) => output.files)) {
  const [, bucket, name] = uri.match(/^gs:\/\/([^/]+)\/(.+)$/);
  const [bytes] = await storage.bucket(bucket).file(name).download();
  process.stdout.write(bytes);
}
await events.close();
await pubsub.close();
