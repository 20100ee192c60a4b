/** Google's message definitions. The build copies them into a bundle of their own, which only gRPC loads. */
export { default as DEFINITIONS } from "@google-cloud/bigquery-storage-api/build/protos/protos.json";
