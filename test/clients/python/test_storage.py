import grpc
import pytest
from google.cloud import bigquery_storage
from google.cloud.bigquery_storage_v1 import types, writer
from google.cloud.bigquery_storage_v1.services.big_query_read.transports import BigQueryReadGrpcTransport
from google.cloud.bigquery_storage_v1.services.big_query_write.transports import BigQueryWriteGrpcTransport

ADDRESS = "127.0.0.1:9060"
EVERY_TYPE = """
    SELECT id, IF(MOD(id, 3) = 0, NULL, MOD(id, 2) = 0) AS flag, id / 4 AS ratio, CAST(id AS NUMERIC) / 8 AS amount,
      BIGNUMERIC '-1e37' + id AS big, IF(MOD(id, 5) = 0, NULL, REPEAT('é', MOD(id, 30))) AS text, b'\\x00\\xff' AS raw,
      DATE '2024-01-01' + MOD(id, 9) AS day, TIME '01:02:03.000004' AS clock, DATETIME '2024-01-02 03:04:05.6' AS civil,
      TIMESTAMP_MICROS(id) AS instant, ST_GEOGPOINT(1, 2) AS place, GENERATE_ARRAY(1, MOD(id, 3)) AS numbers,
      STRUCT(id AS n, ['a'] AS tags) AS record
    FROM UNNEST(GENERATE_ARRAY(1, 3000)) AS id"""


class CountingReader(bigquery_storage.BigQueryReadClient):
    """Shows that the client did not fall back to REST."""

    reads = 0

    def read_rows(self, *args, **kwargs):
        self.reads += 1
        return super().read_rows(*args, **kwargs)


@pytest.fixture
def reader():
    return CountingReader(transport=BigQueryReadGrpcTransport(channel=grpc.insecure_channel(ADDRESS)))


@pytest.fixture(scope="module")
def table(client):
    client.query_and_wait(f"CREATE TABLE d.every_type PARTITION BY day AS {EVERY_TYPE}")
    return client.get_table("d.every_type")


def test_a_table_is_the_same_as_over_rest(client, reader, table):
    over_grpc = client.list_rows(table).to_arrow(bqstorage_client=reader)
    over_rest = client.list_rows(table).to_arrow(create_bqstorage_client=False)
    over_grpc.validate(full=True)
    assert reader.reads > 0
    assert over_grpc.sort_by("id").to_pylist() == over_rest.sort_by("id").to_pylist()


def test_to_dataframe_has_the_same_types_as_over_rest(client, reader, table):
    frame = client.list_rows(table).to_dataframe(bqstorage_client=reader)
    assert reader.reads > 0
    assert frame.id.sum() == 3000 * 3001 // 2
    assert frame.dtypes.equals(client.list_rows(table).to_dataframe(create_bqstorage_client=False).dtypes)


def test_to_dataframe_keeps_the_order_of_a_large_result(client, reader):
    job = client.query("SELECT id FROM UNNEST(GENERATE_ARRAY(1, 600000)) AS id ORDER BY id DESC")
    frame = job.to_dataframe(bqstorage_client=reader)
    assert reader.reads == 1
    assert frame.id.tolist() == list(range(600000, 0, -1))


def test_a_query_that_asks_for_arrow_gets_the_same_rows(client, reader):
    as_arrow = client.query_and_wait(EVERY_TYPE, query_results_format="ARROW", compression_codec="LZ4_FRAME").to_arrow()
    as_json = client.query_and_wait(EVERY_TYPE).to_arrow(create_bqstorage_client=False)
    as_arrow.validate(full=True)
    assert as_arrow.num_rows == 3000
    assert as_arrow.to_pylist() == as_json.to_pylist()


def test_a_long_arrow_result_goes_on_in_the_stream_of_its_job(client, reader):
    query = "SELECT id FROM UNNEST(GENERATE_ARRAY(1, 1000000)) AS id, UNNEST([1, 2]) ORDER BY id DESC"
    frame = client.query_and_wait(query, query_results_format="ARROW").to_dataframe(bqstorage_client=reader)
    assert reader.reads == 1
    assert frame.id.tolist() == [n for n in range(1000000, 0, -1) for _ in (1, 2)]


def test_arrow_rows_are_appended(client, reader, table):
    client.query_and_wait("CREATE TABLE d.copied LIKE d.every_type")
    rows = client.list_rows(table).to_arrow(bqstorage_client=reader).combine_chunks()
    write_client = bigquery_storage.BigQueryWriteClient(
        transport=BigQueryWriteGrpcTransport(channel=grpc.insecure_channel(ADDRESS))
    )
    template = types.AppendRowsRequest(write_stream=f"{client.get_table('d.copied').to_bqstorage()}/_default")
    template.arrow_rows.writer_schema.serialized_schema = rows.schema.serialize().to_pybytes()
    stream = writer.AppendRowsStream(write_client, template)
    for batch in rows.to_batches(max_chunksize=1001):
        request = types.AppendRowsRequest()
        request.arrow_rows.rows.serialized_record_batch = batch.serialize().to_pybytes()
        stream.send(request).result()
    stream.close()
    copied = client.list_rows("d.copied").to_arrow(bqstorage_client=reader)
    assert copied.sort_by("id").equals(rows.sort_by("id"))
