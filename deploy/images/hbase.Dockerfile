# Standalone HBase with Thrift, from the same jars and settings as `make servers`. It is not for production.
FROM maven:3-eclipse-temurin-17 AS jars
COPY deploy/servers/hbase/pom.xml .
RUN mvn --batch-mode --quiet dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=/jars

FROM eclipse-temurin:17-jre
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/hbase hbase
WORKDIR /opt/hbase
COPY --from=jars /jars lib
COPY deploy/servers/hbase conf
COPY deploy/images/hbase.sh .
USER 10001
ENTRYPOINT ["bash", "hbase.sh", "/var/lib/hbase", "0.0.0.0", "9090"]
