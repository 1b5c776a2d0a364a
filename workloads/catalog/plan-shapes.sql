--@ title Parallel plans with a serial part
--@ explain A plan can be full of PX lines and still wait on one process. Where a hint or a
--@   declaration is the remedy, it follows the trouble. ORDERS has four million rows at scale 1.

--@ repeat 3
--@ targets builtin
--@ set emulate = 19c
--@ compute orders = GREATEST(10000, ROUND(4000000 * &scale))
--@ compute buyers = CEIL(&orders / 10)

CREATE TABLE orders AS
SELECT level AS id, 1 + MOD(level * 7919, &buyers) AS buyer, MOD(level, 100) AS amount
FROM dual CONNECT BY level <= &orders;

CREATE TABLE buyers AS
SELECT level AS id, MOD(level, 25) AS region FROM dual CONNECT BY level <= &buyers;

EXEC DBMS_STATS.GATHER_TABLE_STATS(USER, 'ORDERS')
EXEC DBMS_STATS.GATHER_TABLE_STATS(USER, 'BUYERS')


--@ variant one-table-hinted
--@ title Only the small table is hinted, so one process feeds the join
--@ expect answer &orders
--@ expect finding serial-to-parallel
SELECT /*+ PARALLEL(b &dop) */ COUNT(b.region) FROM buyers b JOIN orders o ON o.buyer = b.id;


--@ variant statement-hinted
--@ title The statement is hinted
--@ fixes one-table-hinted
--@ expect answer &orders
--@ expect no finding serial-to-parallel
SELECT /*+ PARALLEL(&dop) */ COUNT(b.region) FROM buyers b JOIN orders o ON o.buyer = b.id;


--@ variant serial-insert
--@ title A hinted INSERT without parallel DML
--@ define hints = APPEND
--@ expect answer &orders
--@ expect finding serial-dml
--@ expect no finding hint-ignored
--@ before
CREATE TABLE copied (id NUMBER, buyer NUMBER, amount NUMBER);
--@ timed
INSERT /*+ &hints PARALLEL(&dop) */ INTO copied SELECT * FROM orders;
--@ after
COMMIT;
SELECT COUNT(*) FROM copied;


--@ variant parallel-insert
--@ title The same with ENABLE_PARALLEL_DML
--@ like serial-insert
--@ fixes serial-insert
--@ define hints = APPEND ENABLE_PARALLEL_DML
--@ expect answer &orders
--@ expect no finding serial-dml
--@ after
COMMIT;
SELECT COUNT(*) FROM copied;


--@ variant buffered
--@ title Both inputs are hashed, and the join stores its probe rows before it sends any
--@ define distribution = HASH HASH
--@ expect finding buffered-join
SELECT /*+ PARALLEL(&dop) LEADING(b o) USE_HASH(o) PQ_DISTRIBUTE(o &distribution) */
       o.id, b.region
FROM buyers b JOIN orders o ON o.buyer = b.id
WHERE o.amount < 25;


--@ variant broadcast
--@ title The small table is broadcast
--@ like buffered
--@ fixes buffered
--@ define distribution = BROADCAST NONE
--@ expect no finding buffered-join


--@ variant numbered-by-rownum
--@ title ROWNUM splits the plan into two DFO trees
--@ set emulate = 11g
--@ expect answer &orders
--@ expect finding multiple-dfo-trees
SELECT /*+ PARALLEL(&dop) */ COUNT(b.position)
FROM (SELECT ROWNUM AS position, id FROM buyers) b JOIN orders o ON o.buyer = b.id;


--@ variant hidden-predicate
--@ title An expression hides how many rows a filter keeps
--@ expect answer &orders
--@ expect finding cardinality-misestimate
SELECT /*+ PARALLEL(&dop) */ COUNT(*)
FROM buyers b JOIN orders o ON o.buyer = b.id
WHERE SIGN(o.id) = 1 AND SIGN(o.buyer) = 1 AND SIGN(o.amount + 1) = 1;


--@ variant function-in-coordinator
--@ title A function with package state is not PARALLEL_ENABLE, so the plan runs serially
--@ define clause = AUTHID DEFINER
--@ expect answer &orders
--@ expect finding forced-serial
--@ before
CREATE OR REPLACE PACKAGE limits AS
  most_amount NUMBER := 100;
END;
/
CREATE OR REPLACE FUNCTION within_limit(amount NUMBER) RETURN NUMBER &clause IS
BEGIN
  RETURN CASE WHEN amount < limits.most_amount THEN 1 ELSE 0 END;
END;
/
--@ timed
SELECT /*+ PARALLEL(&dop) */ SUM(within_limit(amount)) FROM orders;


--@ variant function-in-servers
--@ title The function is PARALLEL_ENABLE, and each server has its own copy of the package
--@ like function-in-coordinator
--@ fixes function-in-coordinator
--@ define clause = PARALLEL_ENABLE
--@ expect answer &orders
--@ expect no finding forced-serial
