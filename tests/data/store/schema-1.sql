-- A store as schema version 1 wrote it. Every later release must open it, so never edit it.
PRAGMA application_id = 1181708909;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE batches (
        batch INTEGER PRIMARY KEY,
        pool TEXT NOT NULL,
        kind TEXT NOT NULL,
        action TEXT NOT NULL,         -- add, correct, rename or retract
        clock TEXT NOT NULL,          -- where observed_at came from: true, stated or backfilled
        source TEXT NOT NULL,
        recorded_at INTEGER NOT NULL, -- like observed_at, microseconds since 1970 UTC
        release TEXT NOT NULL,
        size INTEGER NOT NULL,
        checksum INTEGER NOT NULL     -- CRC-32 of the bodies, in order, joined by line feeds
    );
INSERT INTO "batches" VALUES(1,'pub','results','add','backfilled','the data frame',1744286400000000,'0.1.0',2,806634684);
INSERT INTO "batches" VALUES(2,'pub','results','add','stated','the data frame',1744286400000000,'0.1.0',1,604223563);
INSERT INTO "batches" VALUES(3,'pub','results','retract','true','retract',1744286400000000,'0.1.0',1,3324980140);
INSERT INTO "batches" VALUES(4,'pub','results','correct','true','"Rovers 1-3 Albion"',1744286400000000,'0.1.0',1,3029358414);
INSERT INTO "batches" VALUES(5,'pub','results','retract','true','retract',1744286400000000,'0.1.0',1,2637732537);
INSERT INTO "batches" VALUES(6,'pub','aliases','correct','true','alias',1744286400000000,'0.1.0',1,1793537186);
INSERT INTO "batches" VALUES(7,'pub','point-adjustments','add','true','the data frame',1744286400000000,'0.1.0',1,1966019029);
CREATE TABLE copies (          -- a long batch again, in a form that is quicker to read
        batch INTEGER PRIMARY KEY REFERENCES batches,
        checksum INTEGER NOT NULL,
        parquet BLOB NOT NULL
    );
CREATE TABLE versions (
        batch INTEGER NOT NULL REFERENCES batches,
        position INTEGER NOT NULL,
        body TEXT NOT NULL,           -- a JSON object; an absent field is null
        PRIMARY KEY (batch, position)
    ) WITHOUT ROWID;
INSERT INTO "versions" VALUES(1,0,'{"record":1,"observed_at":1740873600000000,"date":"2025-03-01","home_team":"Rovers","away_team":"Albion","home_score":1,"away_score":0,"status":"played","line":1,"typed":true}');
INSERT INTO "versions" VALUES(1,1,'{"record":2,"observed_at":1741478400000000,"date":"2025-03-08","home_team":"Albion","away_team":"Rovers","home_score":2,"away_score":2,"status":"played","line":2,"typed":true}');
INSERT INTO "versions" VALUES(2,0,'{"record":1,"observed_at":1743465600000000,"date":"2025-03-01","home_team":"Rovers","away_team":"Albion","status":"scheduled","home_odds":2.5,"draw_odds":3.2,"away_odds":2.9,"line":1,"typed":true}');
INSERT INTO "versions" VALUES(3,0,'{"record":1,"observed_at":1744286400000000}');
INSERT INTO "versions" VALUES(4,0,'{"record":1,"observed_at":1744286400000000,"date":"2025-03-01","home_team":"Rovers","away_team":"Albion","home_score":1,"away_score":3,"status":"played","home_odds":2.5,"draw_odds":3.2,"away_odds":2.9,"typed":true}');
INSERT INTO "versions" VALUES(5,0,'{"record":2,"observed_at":1744286400000000}');
INSERT INTO "versions" VALUES(6,0,'{"record":1,"observed_at":1744286400000000,"alias":"The Albs","folded":"thealbs","team":"Albion"}');
INSERT INTO "versions" VALUES(7,0,'{"record":1,"observed_at":1744286400000000,"team":"Rovers","points":-3,"line":1}');
CREATE VIEW timeline AS SELECT
        pool, kind, json_extract(body, '$.record') AS record, action,
        json_extract(body, '$.date') AS valid_on,
        datetime(json_extract(body, '$.observed_at') / 1000000, 'unixepoch') AS observed_at,
        clock, source, body
    FROM batches JOIN versions USING (batch);
CREATE TRIGGER batches_refuse_update BEFORE update ON batches BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END;
CREATE TRIGGER batches_refuse_delete BEFORE delete ON batches BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END;
CREATE TRIGGER versions_refuse_update BEFORE update ON versions BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END;
CREATE TRIGGER versions_refuse_delete BEFORE delete ON versions BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END;
CREATE TRIGGER copies_refuse_update BEFORE update ON copies BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END;
CREATE TRIGGER copies_refuse_delete BEFORE delete ON copies BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END;
COMMIT;
