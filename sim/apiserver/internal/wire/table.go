package wire

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func (f Format) table(k *kind.Kind, meta metav1.ListMeta, items []*Object) []byte {
	columns := k.Columns
	if columns == nil {
		columns = []kind.Column{kind.Age}
	}
	table := metav1.Table{
		TypeMeta: metav1.TypeMeta{Kind: "Table", APIVersion: metav1.SchemeGroupVersion.String()}, ListMeta: meta,
		ColumnDefinitions: []metav1.TableColumnDefinition{
			{Name: "Name", Type: "string", Format: "name", Description: metav1.ObjectMeta{}.SwaggerDoc()["name"]},
		},
		Rows: make([]metav1.TableRow, len(items)),
	}
	for _, column := range columns {
		table.ColumnDefinitions = append(table.ColumnDefinitions, column.TableColumnDefinition)
	}
	for i, item := range items {
		row := &table.Rows[i]
		row.Cells = []any{item.Value.GetName()}
		for _, column := range columns {
			row.Cells = append(row.Cells, column.Cell(item.Value))
		}
		switch f.Table {
		case metav1.IncludeObject:
			row.Object.Raw = item.JSON()
		case metav1.IncludeMetadata:
			row.Object.Raw = item.onlyMetadata().JSON()
		case metav1.IncludeNone:
		}
	}
	data, _ := json.Marshal(&table) // cells are plain values
	return data
}
